import numpy as np
from station.estimation.smoothness import smooth_covariance
from station.estimation.uncertainty import lab_slopes
from station.estimation.departures import other_colorants
K=dict(w=40,loc=0.5,sm=.2,oc=.3,flat=0.0,scales=np.array([.1,.2,.4,.8,1.6]),pri=np.array([1,1,1,1,.3]),wide=4,grow=1,one=1)
def dye_changes(inversion, standards, rough, change, noise, same):
    prior,M=inversion.prior,inversion.camera.matrix
    top=1.2*prior.brightest
    mid=np.clip(standards+rough/2,.003,.97*top);z=np.log(mid/(top-mid));sl=prior.slope(mid)
    loc=prior.gaussian(prior.near(z))[1]
    C=K['loc']**2*loc+K['sm']**2*smooth_covariance(K['w'])+K['oc']**2*other_colorants(z,mid,sl)
    C=C*sl[:,:,None]*sl[:,None]
    W=lab_slopes(mid);CW=C@W;B=CW@np.linalg.inv(W.mT@CW);Cm=C-B@CW.mT
    d=(rough[:,None]@W)[:,0];size=(d*np.linalg.solve(W.mT@CW,d[...,None])[...,0]).sum(1)/3
    wide=B@B.mT*(K['wide']**2+(d*d).sum(1))[:,None,None]*10
    sc=K['scales']*(0 if same else 1)
    v=sc[:,None]**2+K['grow']*size
    S=M.T@wide@M+noise+v[...,None,None]*(M.T@Cm@M)
    ll=-.5*(np.linalg.slogdet(S)[1]+(change*np.linalg.solve(S,change[...,None])[...,0]).sum(-1))+np.log(K['pri'])[:,None]
    w=np.exp(ll-ll.max(0));w/=w.sum(0)
    L=wide+(w*v).sum(0)[:,None,None]*Cm
    return L,np.linalg.solve(M.T@L@M+noise,M.T@L)
